# Runs the host's script, and reports on the second serial port. The host cuts the power when it reads the status.
. /.guest/environment.sh
exec 9>/dev/ttyS1
# The pipe keeps programs from taking the port for a terminal.
exec > >(exec cat >&9) 2>&1 </dev/null 9>&-
bash /.guest/script.sh
status=$?
sync
printf '\036{"type":"done","status":%d}\n' "$status"
exec sleep infinity
