"""`skysift token`: a new API token. Only its hash is stored, so it is shown once."""

import json
from argparse import ArgumentParser, Namespace

from annotation.site.console import UsageError, report, say
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the user")
    verbs = parser.add_mutually_exclusive_group()
    verbs.add_argument("--for", dest="purpose", default="", metavar="TEXT", help="name the token")
    verbs.add_argument("--list", action="store_true", help="list the user's tokens instead")
    verbs.add_argument("--revoke", metavar="ID", help="an id from --list, a whole token, or all")


def run(args: Namespace) -> int:
    open_home()
    from knox.settings import CONSTANTS

    from annotation.accounts.tokens import make_token, revoke, tokens_of
    from annotation.accounts.users import user_named

    with as_usage_errors():
        user = user_named(args.name)
        if not args.list and args.revoke is None:
            _, secret = make_token(user, args.purpose)
            print(json.dumps({"token": secret}) if args.json else secret)
            return 0
    tokens = list(tokens_of(user))
    if args.revoke not in (None, "all"):
        key = args.revoke[: CONSTANTS.TOKEN_KEY_LENGTH]
        if not (tokens := [token for token in tokens if token.token_key == key]):
            raise UsageError(f"{user} has no such token. See `skysift token {user} --list`.")
    for token in () if args.list else tokens:
        revoke(token)
    if not args.list or not tokens:
        say(f"Revoked {len(tokens)}." if tokens else f"{user} has no tokens.")
    return report(
        ({"id": t.token_key, "name": t.name, "created": t.created.isoformat()} for t in tokens),
        as_json=args.json,
        columns=["Id", "Name", "Made (UTC)"],
        cells=lambda row: [row["id"], row["name"], row["created"][:16].replace("T", " ")],
    )
