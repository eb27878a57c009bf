"""`skysift token`: a new API token. Only its hash is stored, so it is shown once."""

import json
from argparse import ArgumentParser, Namespace

from annotation.site.console import UsageError
from annotation.site.home import open_home


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")


def run(args: Namespace) -> int:
    open_home()
    from knox.models import AuthToken

    from annotation.accounts.users import find_user

    user = find_user(args.name)
    if user is None:
        raise UsageError(f"there is no user {args.name!r}. Add one with `skysift user add`.")
    _, token = AuthToken.objects.create(user)
    print(json.dumps({"token": token}) if args.json else token)
    return 0
