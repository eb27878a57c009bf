"""Tasks as Label Studio exports them."""


def task(address, *results, **fields):
    return {
        "id": 1,
        "data": {"image": address},
        "annotations": [{"result": one, **fields} for one in results],
    }


def choice(name, control="choice"):
    return {"from_name": control, "type": "choices", "value": {"choices": [name]}}


def rectangle(name, size=(200, 100), **changes):
    value = {"x": 10, "y": 20, "width": 20, "height": 30, "rotation": 0, "rectanglelabels": [name]}
    sizes = {"original_width": size[0], "original_height": size[1]}
    return {"from_name": "label", "type": "rectanglelabels", "value": value | changes, **sizes}
