import argparse
import fnmatch
import itertools
import json
import os
import re
import textwrap
from pathlib import Path
from urllib.parse import urlparse

same(re.sub(r"(?P<a>[a-z])([A-Z])", r"\g<a>_\2", "getUserName").lower(), "get_user_name")
same((re.match(r"(\w+)-(\d)?", "ab-").groups(), re.fullmatch("a", "ab"), re.findall(r"\d+", "1 22")), (("ab", None), None, ["1", "22"]))
same((re.split(r"[,\s]+", "a, b"), bool(re.search("B", "ab", re.I)), fnmatch.filter(["a.py", "apy"], "*.py")), (["a", "b"], True, ["a.py"]))
same(json.loads('{"b": [1, 2.5, null], "a": true}'), {"b": [1, 2.5, None], "a": True})
same(json.dumps({"b": [1, "\n"], "a": {}}, indent=1, sort_keys=True), '{\n "a": {},\n "b": [\n  1,\n  "\\n"\n ]\n}')
same(textwrap.dedent("\n    a\n      b\n  \n"), "\na\n  b\n\n")
same(list(itertools.chain.from_iterable(["ab", "ac"])), ["a", "b", "a", "c"])

path = Path("/a") / "b//c.tar.gz"
same((path.name, path.stem, path.suffix, str(path.parents[1]), path.relative_to("/a").parts), ("c.tar.gz", "c.tar", ".gz", "/a", ("b", "c.tar.gz")))
same((os.path.join("a", "/b", "c"), os.path.dirname("/a"), os.path.splitext("a/.b")), ("/b/c", "/", ("a/.b", "")))
same((Path(__file__).read_text()[:6], Path(__file__).with_name("no such file").exists()), ("import", False))
same(Path(__file__).name in [found.name for found in Path(__file__).parent.glob("*.py")], True)

url = urlparse("HTTP://me:pw@Example.org:80/a?b#c")
same((url.scheme, url.hostname, url.port, url.username, url.path, url.query), ("http", "example.org", 80, "me", "/a", "b"))
os.environ.setdefault("ROLLCALL_TEST", "1")
same((os.getenv("ROLLCALL_TEST"), os.environ.pop("ROLLCALL_TEST"), "ROLLCALL_TEST" in os.environ), ("1", "1", False))

parser = argparse.ArgumentParser()
parser.add_argument("-p", "--port", type=int, default="80")
parser.add_argument("--tag", action="append")
parser.add_argument("--only", nargs="+")
parser.add_argument("--write", action=argparse.BooleanOptionalAction, default=True)
serve = parser.add_subparsers(dest="command").add_parser("serve")
serve.add_argument("folder", nargs="?", default=".")
serve.add_argument("-q", action="store_true")
args = parser.parse_args("--tag a --tag=b --only x y --no-write serve -q".split())
same(vars(args), {"port": 80, "tag": ["a", "b"], "only": ["x", "y"], "write": False, "command": "serve", "folder": ".", "q": True})
