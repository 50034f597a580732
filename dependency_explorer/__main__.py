import sys

from dependency_explorer.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
