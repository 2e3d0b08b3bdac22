# The stage "release" of the script "run", which sources this file: the released version and the last commit serve
# side by side, as in a rolling deploy. Neither rechecks its copies, so an eviction has to arrive as a message.

released_commit=605e58f
declare -A peer_pid peer_input peer_output

# Usage: build_peer NAME; builds NAME.jar against the library that is installed.
build_peer() {
  cp -r "$checkout/platform-tests/release" "$work/$1"
  readme_block xml | sed -i '/README_DEPENDENCY/r /dev/stdin' "$work/$1/pom.xml"
  (cd "$work/$1" && maven package)
  mv "$work/$1/target/peer-1.jar" "$work/$1.jar"
}

redis_cli() {
  redis-cli -h 127.0.0.1 -p "$SPRING_DATA_REDIS_PORT" "$@"
}

# Usage: eventually EXPECTED COMMAND...
eventually() {
  local deadline=$((SECONDS + 60))
  until [[ $("${@:2}") == "$1" ]]; do
    ((SECONDS < deadline)) || fail "${*:2} never gave $1"
    sleep 0.05
  done
}

# Usage: at_once EXPECTED COMMAND...
at_once() {
  local actual
  actual=$("${@:2}")
  [[ $actual == "$1" ]] || fail "${*:2} gave $actual, and not $1"
}

# Usage: ask PEER WORD...
ask() {
  local answer
  echo "${*:2}" >&"${peer_input[$1]}"
  read -r -t 60 -u "${peer_output[$1]}" answer || { cat "$work/$1.log" >&2; fail "$1 does not answer"; }
  echo "$answer"
}

loads() {
  wc -l < "$1.loads"
}

subscribers() {
  redis_cli PUBSUB NUMSUB stampede:shop | tail -1
}

# Usage: stores_in_redis PEER; a peer loads for itself until its connection is up.
stores_in_redis() {
  local id before
  id=$(basename "$(mktemp -p .)")
  echo 1 > "$id"
  before=$(redis_cli KEYS 'stampede:shop:prices:*' | grep -c .) || true
  ask "$1" price "$id" > /dev/null
  if (($(redis_cli KEYS 'stampede:shop:prices:*' | grep -c .) > before)); then echo yes; fi
}

# Usage: start_peers PEER...
start_peers() {
  local peer input output
  for peer in "$@"; do
    mkfifo "$work/$peer.in" "$work/$peer.out"
    java -XX:TieredStopAtLevel=1 -jar "$work/$peer.jar" --spring.application.name=shop \
      --spring.data.redis.host=127.0.0.1 --spring.data.redis.username=shop --spring.data.redis.password=secret \
      --stampede.redis.enabled=true --stampede.redis.recheck=1h --stampede.redis.timeout=10s \
      --spring.main.banner-mode=off --logging.threshold.console=off --logging.file.name="$work/$peer.log" \
      < "$work/$peer.in" > "$work/$peer.out" &
    peer_pid[$peer]=$!
    exec {input}> "$work/$peer.in" {output}< "$work/$peer.out"
    peer_input[$peer]=$input
    peer_output[$peer]=$output
    rm "$work/$peer.in" "$work/$peer.out"
  done
  eventually 2 subscribers
  for peer in "$@"; do
    eventually yes stores_in_redis "$peer"
  done
}

stop_peers() {
  local peer
  for peer in "${!peer_pid[@]}"; do
    kill "${peer_pid[$peer]}" || true
    wait "${peer_pid[$peer]}" || true
    unset "peer_pid[$peer]"
  done
}

# Usage: check_formats FIRST SECOND; the price changes without an eviction, so each answer shows whose load it is.
check_formats() {
  local id=first-on-$1
  echo 10 > "$id"
  at_once 10 ask "$1" price "$id"
  echo 11 > "$id"
  at_once 11 ask "$2" price "$id"
  at_once 2 loads "$id"
  pass "an entry of the $1 version costs the $2 one a load"
}

# Usage: check_eviction EVICTOR READER COMMAND
check_eviction() {
  local id=$3-on-$1
  echo 10 > "$id"
  at_once 10 ask "$2" price "$id"
  at_once 10 ask "$1" price "$id"
  at_once 10 ask "$2" page "$id"
  at_once 11 ask "$1" "$3" "$id" 11
  eventually 11 ask "$2" price "$id"
  at_once 11 ask "$1" price "$id"
  eventually 11 ask "$2" page "$id"
  pass "$3 on the $1 version evicts the $2 one's entry and nested result"
}

# New processes have no local entries, so they show what Redis holds.
check_restart() {
  echo 10 > unread
  at_once 10 ask current page unread
  at_once 10 ask current page first-on-current
  at_once 11 ask released change unread 11
  eventually 11 ask current price unread
  stop_peers
  start_peers released current
  at_once 11 ask current page unread
  pass "a nested result in Redis stays evicted for an instance that starts later"

  at_once 10 ask released price first-on-released
  at_once 11 ask current price first-on-released
  at_once 10 ask current price first-on-current
  at_once 11 ask released price first-on-current
  at_once 2 loads first-on-released
  at_once 2 loads first-on-current
  pass "Redis keeps the entries of both formats, and each version reads its own"
}

# Only the current version knows of pending evictions, so its successor makes them for the released one too.
check_kill() {
  echo 10 > killed
  at_once 10 ask released price killed
  at_once 11 ask current changeAndHang killed 11
  eventually 1 redis_cli EXISTS 'stampede:shop:#pending'
  kill -9 "${peer_pid[current]}"
  wait "${peer_pid[current]}" 2> /dev/null || true
  at_once 10 ask released price killed
  eventually 1 subscribers
  start_peers current
  eventually 11 ask released price killed
  pass "the eviction of a current instance that was killed reaches the released one"
}

# INFO and HRANDFIELD are optional, as docs/redis.md says. The kill and the eviction without a tenant are warned of.
check_acl() {
  local denied
  denied=$(redis_cli ACL LOG 128 | sed -n '/^object$/{n;p}' | grep -Ev '^(info|hrandfield|client.*)$') || true
  [[ -z $denied ]] || fail "the released version's ACL denies $denied"
  ! grep -E 'WARN|ERROR' "$work/released.log" "$work/current.log" | grep -Ev 'while it was about to evict|because.*scope' ||
    fail "a peer has logged the above"
  pass "the released version's ACL is enough for both"
}

check_release() {
  local command
  build_peer current
  mkdir "$work/database"
  cd "$work/database"
  read -r -a command < <(git -C "$checkout" show $released_commit:docs/redis.md | grep -m1 '^ACL SETUSER shop on')
  eventually OK redis_cli "${command[@]}"
  start_peers released current
  for command in change changeAll changeByTag changeByTagWithoutTenant; do
    check_eviction released current $command
    check_eviction current released $command
  done
  check_formats released current
  check_formats current released
  check_restart
  check_kill
  check_acl
  stop_peers
}
