"""What carries into the next session: failures, tasks, contracts, guards and the resume brief."""
