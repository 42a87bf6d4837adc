from pathlib import Path


def glob(pathname, *, recursive=False):
    found = Path().glob(pathname if recursive else pathname.replace("**", "*"))
    if not native.known(found) or str(Path(pathname)) != pathname or pathname.endswith("**") or "/." in "/" + pathname:
        return native.unknown("the files that a pattern matches", pathname)
    return [str(path) for path in found if "/." not in f"/{path}"]
