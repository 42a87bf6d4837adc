import native
from native import Value


def import_module(name: str, package: Value = None) -> Value:
    if not native.known(name) or not native.known(package) and name.startswith("."):
        native.gap("the name of an imported module is not known", name, package)
        return native.unknown("", name, package)
    rest = name.lstrip(".")
    if rest != name:
        base = package.rsplit(".", len(name) - len(rest) - 1)[0]
        name = f"{base}.{rest}" if rest else base
    return native.import_module(name)


def reload(module: Value) -> Value:
    native.run_file(module, module.__file__)
    return module


invalidate_caches = native.nothing
