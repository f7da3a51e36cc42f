# Installs the peers outside the repository, and builds them and a driver. A script sources this
# after ./dev, and sets `caller`, `build`, `out`, `solvers` and `notes`.
# shellcheck shell=bash disable=SC2034,SC2154

daqp_version=0.12.1
matplotlib_version=3.9.4
qpsolvers_version=4.13.0
declare -A conda_packages=(
  [osqp]="libosqp=1.0.0 libqdldl=0.1.8"
  [qpoases]="qpoases=3.2.2"
  [proxqp]="proxsuite=0.7.2 simde=0.8.2"
)

cache=${DFGM_PEERS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/dfgm-peers}
[[ $cache == /* ]] || cache=$caller/$cache
cache_pip() {
  [[ -x $cache/venv/bin/pip ]] || python3 -m venv "$cache/venv" || return
  "$cache/venv/bin/pip" --quiet --disable-pip-version-check "$@"
}

# cache_python ARGUMENT...
cache_python() { OPENBLAS_NUM_THREADS=1 "$cache/venv/bin/python" -B "$@"; }

# The folder's name holds the versions.
home_of() {
  local pins=${conda_packages[$1]:-daqp=$daqp_version}
  echo "$cache/${pins//[ =]/-}"
}

install_peer() {
  local home packages
  home=$(home_of "$1")
  [[ ! -e $home/installed ]] || return 0
  if [[ $1 == daqp ]]; then
    cache_pip download --no-deps --no-binary daqp --dest "$cache" "daqp==$daqp_version" &&
      tar -xf "$home.tar.gz" -C "$cache" || return
  else
    # Only headers and plain libraries are used, so Python and the like stay out.
    read -ra packages <<<"${conda_packages[$1]}"
    micromamba create --quiet --yes --no-deps --override-channels --channel conda-forge \
      --prefix "$home" "${packages[@]}" || return
  fi
  touch "$home/installed"
}

# Sets `modules` to the driver's arguments, and notes the peers that cannot be had.
build_peers() {
  local peer name log folder
  folder=$cache/modules-$(cksum <<<"$PWD" | cut -d' ' -f1)
  modules=()
  for peer in "${solvers[@]}"; do
    if [[ $peer == budgets ]]; then modules+=(budgets) && continue; fi
    name=$peer
    if [[ $peer == generated ]]; then peer=daqp name=plain; fi
    log=$out/$peer.log
    say "preparing $name"
    if {
      install_peer "$peer" &&
        cmake -S bench/peers/adapters -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Release \
          -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "-D${peer^^}_DIR=$(home_of "$peer")" &&
        compile "$folder" --target "$name"
    } >"$log" 2>&1; then
      modules+=("$folder/$name"*.so)
      [[ $name != "$peer" ]] || notes+=("$peer is $(basename "$(home_of "$peer")").")
    else
      say "$peer is absent; see $log"
      notes+=("$peer is absent: it could not be installed or built.")
    fi
  done
}

# build_dfgm TARGET
build_dfgm() {
  if [[ ! -e $build/CMakeCache.txt ]]; then
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    configure "$build"
  fi
  grep -qx 'CMAKE_BUILD_TYPE:STRING=Release' "$build/CMakeCache.txt" ||
    fail "$build is not a release build"
  if ! grep -qx 'DFGM_BENCHMARKS:BOOL=ON' "$build/CMakeCache.txt"; then
    install_missing "${test_packages[@]}"
    cmake -S . -B "$build" --log-level=WARNING -DDFGM_BENCHMARKS=ON
  fi
  compile "$build" --target "$1" >&2
}
