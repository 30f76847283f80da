"""From an operator's Python functions to a C++ functor: they are traced, and the graph is printed."""
