"""Stands in for cued's Python: runs the real adapter on a hook's payload, keeps the events, and answers nothing."""

import json
import os
import pickle
import sys

from cued.clients import load

if __name__ == "__main__":
    folder, client = sys.argv[1:3]
    events = load(client).events(json.load(sys.stdin), os.environ)
    with open(os.path.join(folder, f"{os.getpid()}.events"), "wb") as file:
        pickle.dump(events, file)
