"""What every compiled loop stands on: the `kernel` decorator and the vector type."""
