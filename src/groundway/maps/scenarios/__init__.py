"""What if: facilities and links that are added to a map or closed, without compiling it again."""
