#!/bin/sh
# Silent when the load is published, so that cron sends mail only when it isn't.
report=$(assay run shop 2>&1) && exit
status=$?
printf '%s\n' "$report" >&2
exit "$status"
