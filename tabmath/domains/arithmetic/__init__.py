"""Plain word problems, whose trees are arithmetic on the question's numbers."""
