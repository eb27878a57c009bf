"""`skysift user`: make a user, give one a role, or disable one."""

import getpass
import sys
from argparse import ArgumentParser, Namespace

from annotation.site.console import UsageError, add_json_option, report, say
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors, project_named

ROLES = ("admin", "reviewer", "annotator", "observer")
SWITCHES = {
    "disable": "refuse a user's password, sessions and tokens; their labels stay",
    "enable": "let a disabled user in again",
}


def add_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    add = verbs.add_parser(
        "add", help="add a user, or change the role or password of one that exists"
    )
    add.add_argument("name", metavar="NAME")
    add.add_argument("--role", required=True, choices=ROLES)
    add.add_argument("--project", metavar="SLUG", help="without it, an admin has every project")
    add.add_argument("--password-stdin", action="store_true", help="read the password's line")
    add_json_option(add)
    for verb, summary in SWITCHES.items():
        switch = verbs.add_parser(verb, help=summary)
        switch.add_argument("name", metavar="NAME")
        add_json_option(switch)


def run(args: Namespace) -> int:
    open_home()
    return _switch(args) if args.verb in SWITCHES else _add(args)


def _switch(args: Namespace) -> int:
    from annotation.accounts.users import set_active, user_named

    with as_usage_errors():
        user = user_named(args.name)
        set_active(user, args.verb == "enable")
    return report(
        [{"user": user.username, "active": user.is_active}],
        as_json=args.json,
        columns=["User", "State"],
        cells=lambda row: [user, f"{args.verb}d"],
    )


def _add(args: Namespace) -> int:
    from django.db import transaction

    from annotation.accounts.users import create_user, find_user, keep_an_admin, set_password

    project = project_named(args.project) if args.project else None
    user = find_user(args.name)
    password = _password(args, ask=user is None)
    with as_usage_errors(), transaction.atomic():
        if user is None:
            user = create_user(args.name, password)
        elif password is not None:
            set_password(user, password)
        if project:
            project.memberships.update_or_create(user=user, defaults={"role": args.role})
        elif user.is_superuser and args.role != "admin":
            keep_an_admin(user)
            say(f"{user} is no longer an admin of every project.")
            user.is_superuser = False
        else:
            user.is_superuser = args.role == "admin"
        user.save()
    if not user.is_active:
        say(f"{user} is disabled. See `skysift user enable`.")
    if not user.has_usable_password():
        say(f"{user} has no password, and can use an API token only. See --password-stdin.")
    if not project and not user.is_superuser:
        say(f"No project was named. Run this again with --project to give {user} one.")
    if project and user.is_superuser and args.role != "admin":
        say(f"{user} is still an admin of every project. Run this without --project to end that.")
    return report(
        [{"user": user.username, "role": args.role, "project": args.project}],
        as_json=args.json,
        columns=["User", "Role", "Project"],
        cells=lambda row: [user, args.role, args.project or ("all" if user.is_superuser else "")],
    )


def _password(args: Namespace, ask: bool) -> str | None:
    if args.password_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not (ask and sys.stdin.isatty()):
        return None
    password = getpass.getpass()
    if password != getpass.getpass("Again: "):
        raise UsageError("the two passwords differ")
    return password
