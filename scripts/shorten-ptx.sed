# Shortens PTX without changing the machine code that it gives. Every program embeds it.

# Comments and spacing.
s|//.*||
s/[[:space:]]+/ /g
s/^ | $//g
s/, /,/g
/^$/d

# The names of registers, labels and parameters.
s/%rd([0-9<])/d\1/g
s/%rs([0-9<])/h\1/g
s/%fd([0-9<])/g\1/g
s/%([rfp][0-9<])/\1/g
s/\$L__BB[0-9]+_/$/g
s/\w+_param_([0-9]+)/a\1/g

# The names of static variables hold a hash of the checkout's path.
s/(_INTERNAL_|_GLOBAL__N__)[0-9a-f]{8}_/\100000000_/g
