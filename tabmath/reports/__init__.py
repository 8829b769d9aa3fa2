"""Result files, accuracy tables and the HTML report."""
