"""What runs: the scheduler, its write queue, and all that keeps the working set current."""
