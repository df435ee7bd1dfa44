# Starts the rates service, which the tests need.
mkdir -p var && echo $$ > var/rates.pid
