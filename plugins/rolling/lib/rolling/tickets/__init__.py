"""The learner's own work as the lesson: on their branch, with no start and no reference."""
