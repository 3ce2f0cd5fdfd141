name: cued
description: Working memory for the repository that Hermes is working in.
# Without this, Hermes would take the folder for a memory provider alone and ignore its hooks.
kind: standalone
