on: pull_request
jobs:
  migrations:
    runs-on: ubuntu-latest
    steps:
      - run: python3 -m alembic check
