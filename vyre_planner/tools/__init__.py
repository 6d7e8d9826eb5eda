"""The planner's tools: what each takes, and the rule or read that serves it."""
