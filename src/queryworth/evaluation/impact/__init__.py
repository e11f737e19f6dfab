"""Whether dated changes worked, and the design of a test. Neither needs a plan."""
