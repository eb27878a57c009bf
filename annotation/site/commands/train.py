"""`skysift train`: train a model on a project's labels, and wait for it."""

import json
from argparse import ArgumentParser, Namespace

from annotation.site.console import positive, print_table, progress, say
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors, project_named
from inference.recipes import BACKBONES, OPTIMISERS, RECIPES, WEIGHTS

PER_CLASS = ("precision", "recall", "specificity", "f1")
OVERALL = ("accuracy", "balanced_accuracy", "macro_f1")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", metavar="PROJECT")
    add("--recipe", metavar="NAME", help=f"one of {', '.join(RECIPES)} (default: the quick one)")
    add("--backbone", metavar="NAME", type=str.lower, help=f"one of {', '.join(BACKBONES)}")
    add("--weights", choices=WEIGHTS)
    add("--optimiser", choices=OPTIMISERS)
    add("--epochs", type=positive, metavar="N")
    add("--resume", type=positive, metavar="MODEL", help="go on with a run that was stopped")


def run(args: Namespace) -> int:
    open_home()
    from django.core.exceptions import ValidationError

    from annotation.jobs.dispatch import cancel, resume
    from annotation.jobs.waiting import finish
    from annotation.learning.loop import loop_of, start_training

    project = project_named(args.project)
    changes = {key: getattr(args, key) for key in ("backbone", "weights", "optimiser", "epochs")}
    with as_usage_errors():
        if args.resume is None:
            version = start_training(project, args.recipe, **changes)
        elif stopped := project.versions.filter(pk=args.resume).first():
            resume((version := stopped).job)
        else:
            raise ValidationError(f"{project.slug} has no model {args.resume}")
    try:
        with progress("Training", 1) as advance:
            (job,) = finish([version.job_id], 1, advance)
    except KeyboardInterrupt:
        cancel(version.job)  # or a worker would carry on with it
        say(f"Stopped. To go on: skysift train {project.slug} --resume {version.pk}")
        raise
    version.refresh_from_db()
    if job.state != job.State.DONE:
        if args.json:
            print(json.dumps({"model": version.pk, "error": job.error or job.state}))
        say(f"skysift: no model was made: {job.error or job.state}")
        return 1
    test = version.report or {"count": 0, "per_class": [], **dict.fromkeys(OVERALL)}
    per_class = [{k: one[k] for k in ("name", "support", *PER_CLASS)} for one in test["per_class"]]
    say(version.note)
    if args.json:
        about = {"model": version.pk, "recipe": version.recipe.name}
        about |= {"current": loop_of(project).current_id == version.pk, "tested": test["count"]}
        print(json.dumps(about | {key: test[key] for key in OVERALL} | {"per_class": per_class}))
        return 0
    rows = [
        [one["name"], one["support"], *(_figure(one[k]) for k in PER_CLASS)] for one in per_class
    ]
    print_table(["Class", "Tested", *(key.capitalize() for key in PER_CLASS)], rows)
    figures = ", ".join(f"{key.replace('_', ' ')} {_figure(test[key])}" for key in OVERALL)
    print(f"Model {version.pk}: {figures}, on {test['count']} test labels")
    return 0


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
