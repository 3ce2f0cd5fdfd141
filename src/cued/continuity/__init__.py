"""What carries into the next session: failures, tasks, contracts, guards and the resume brief."""

# An empty file among the failure records, there once a read could bring one up. Until then reads import none of that.
BY_PATH = "by-path"
