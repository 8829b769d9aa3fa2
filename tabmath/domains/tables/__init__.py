"""Problems about a table: how they are read, and the typed trees that answer them."""
