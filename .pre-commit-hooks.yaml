- id: cued-check
  name: cued check
  description: Fail when the code that a shared note describes has changed or is gone.
  entry: cued check --shared
  language: python
  pass_filenames: false
  always_run: true
- id: cued-check-instructions
  name: cued check --instructions
  description: Fail when CLAUDE.md, AGENTS.md or a similar file names a path or symbol that is gone.
  entry: cued check --instructions
  language: python
  pass_filenames: false
  always_run: true
