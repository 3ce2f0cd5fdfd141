"""A module for each client, named like its package in cued.clients, with its subclass of Driver as `DRIVER`."""

import importlib


def driver_for(name, project):
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}").DRIVER(project)
