# The bytes of stack on the deepest chain of calls, from GCC's -fcallgraph-info=su. The only cycle is
# that of a forgotten initialisation, which goes round once: so a function may be on a chain twice.
BEGIN { FS = "\"" }
/^node/ && match($4, /[0-9]+ bytes/) { frame[$2] = substr($4, RSTART, RLENGTH) + 0 }
/^edge/ && !seen[$2, $4]++ { callee[$2, ++calls[$2]] = $4 }

function depth(name,    k, below, most) {
  if (on_chain[name] == 2) return 0
  on_chain[name]++
  for (k = 1; k <= calls[name]; k++) {
    below = depth(callee[name, k])
    if (below > most) most = below
  }
  on_chain[name]--
  return (name in frame ? frame[name] : 0) + most
}

END {
  for (root in frame) if (depth(root) > deepest) deepest = depth(root)
  print deepest
}
