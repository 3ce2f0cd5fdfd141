"""Finding a program that the user has installed."""

import os
import re


def on_path(name: str) -> str:
    """Its full path, or "". On Windows `shutil.which` looks in the current folder first, which a clone can fill."""
    endings = re.findall(r"\.\w+", os.environ.get("PATHEXT", ".exe").lower()) if os.name == "nt" else [""]
    spellings = [name] if name.lower().endswith(tuple(endings)) else [name + ending for ending in endings]
    folders = [os.getcwd()] if os.path.dirname(name) else filter(os.path.isabs, os.get_exec_path())
    places = (os.path.join(folder, spelling) for folder in folders for spelling in spellings)
    return next((place for place in places if os.path.isfile(place) and os.access(place, os.X_OK)), "")
