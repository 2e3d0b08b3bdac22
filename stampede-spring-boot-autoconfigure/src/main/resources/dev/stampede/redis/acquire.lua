-- Answers {'outdated', generation} or {'found' | 'busy' | 'leased', now, epoch, the lease}.
-- The lease is its load number if the caller has got it, and its holder if it is busy. A living value follows: its load
-- number, the time to each of its four deadlines, its origin and its bytes.
local generation, condemned, token, accepts, claim = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local knownVersion, leaseMillis, keepMillis = tonumber(ARGV[7]), ARGV[8], ARGV[9]

local function birth(stamp) return tonumber(stamp:match('^%d+')) end

local head, lease, fields = read(STORED, VALUE)
if head and head.generation ~= generation then
  -- The caller may be the one that missed an evictAll, and must not wipe the lease of the herd that followed it.
  if head.generation ~= condemned and birth(head.generation) >= birth(generation) then
    return {'outdated', head.generation}
  end
  head = nil
end
if not head then
  if fields[1] or fields[2] or fields[3] or fields[4] then redis.call('DEL', key) end
  head, lease, fields = {epoch = token, loads = 0}, nil, {}
end

local reply = {'found', now, head.epoch, 0}
local published, rest = stored(head, fields[3])
local refresh, fresh, stale, fallback, origin = rest:match('^(%d+) (%d+) (%d+) (%d+) (%S+)$')
if refresh and fields[4] and published ~= knownVersion then
  refresh, fresh, stale, fallback = refresh - now, fresh - now, stale - now, fallback - now
  local life = math.max(stale, fallback)
  if life > 0 and life < 2 ^ 53 and refresh <= fresh and fresh <= math.min(stale, fallback) then
    reply = {'found', now, head.epoch, 0, published, refresh, fresh, stale, fallback, origin, fields[4]}
    if (accepts == 'FRESH' and fresh > 0) or (accepts == 'STALE' and stale > 0) then return reply end
  end
end

if lease and lease.ends <= now then lease = nil end
local exclusive = claim == 'EXCLUSIVE' and not (lease and lease.holder == OPEN)
-- The lease is the caller's own if Lettuce has replayed this step.
if exclusive and lease and lease.holder ~= VACANT and lease.holder ~= token then
  -- A full Redis refuses the mark, and the waiter then polls.
  if not lease.awaited then
    redis.pcall('HSET', key, LEASE, leaseField(lease.holder, lease.ends, true, lease.failures))
  end
  reply[1], reply[4] = 'busy', lease.holder
  return reply
end

-- Following the clock keeps a number from being given twice by a promoted replica that missed the last writes.
local load = math.max(head.loads + 1, now)
local headField = string.format('%s %s %.0f', generation, head.epoch, load)
if exclusive then
  local held = leaseField(token, now + leaseMillis * 1000, false, lease and lease.failures or 0)
  redis.call('HSET', key, HEAD, headField, LEASE, held)
else
  redis.call('HSET', key, HEAD, headField)
end
keepFor(keepMillis)
reply[1], reply[4] = 'leased', load
return reply
