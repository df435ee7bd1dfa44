import os

if not os.path.exists("var/rates.pid"):
    raise ConnectionRefusedError("The rates service is not running. Run `sh start-rates.sh`.")
