"""`python -m groundway`."""

from groundway.cli.main import main

if __name__ == "__main__":
    main()
