"""Parameters, the stages that they lead to, and the store of results."""
