"""Pictures shrunk once for all of a study's cells, or decoding would outlast the training."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from inference.inputs import resized
from inference.studies.bench import Bench
from inference.studies.cases import Case
from labeling.files import write_whole
from labeling.media.encoding import encode
from labeling.media.image import ImageError, load_image
from labeling.media.pixels import Pixels


def shrunk(
    bench: Bench,
    cases: Sequence[Case],
    size: int,
    first: Callable[[Pixels], Pixels] = lambda picture: picture,
) -> list[Case]:
    """The readable ones, each with the path of its small copy. One step."""

    def shrink(case: Case) -> Case | None:
        path = bench.scratch / "pictures" / f"{case.key}.png"
        if not path.exists():
            try:
                write_whole(path, encode(resized(first(load_image(case.path)), size, size), "png"))
            except ImageError:
                return None
        return replace(case, path=path)

    readable = [case for case in bench.each(shrink, cases) if case]
    bench.unreadable = len(cases) - len(readable)
    bench.advance()
    return readable
