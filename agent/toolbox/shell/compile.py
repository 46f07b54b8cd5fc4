import os, sys

top = sys.argv[1]
paths = [top] if os.path.isfile(top) else []
for folder, folders, names in os.walk(top):
    folders[:] = sorted(f for f in folders if f[0] != "." and f not in ("venv", "node_modules", "build", "dist"))
    paths += [os.path.join(folder, name) for name in sorted(names) if name.endswith(".py")]

status = 0
for path in paths:
    try:
        with open(path, "rb") as source:
            compile(source.read(), path, "exec")
    except (SyntaxError, ValueError, OSError) as error:
        print("%s:%d: %s" % (path, getattr(error, "lineno", 0) or 1, getattr(error, "msg", error)))
        status = 1
sys.exit(status)
