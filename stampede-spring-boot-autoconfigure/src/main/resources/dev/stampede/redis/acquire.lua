-- Answers {'outdated', generation} or {'found' | 'busy' | 'busy after a lapse' | 'leased', now, epoch, the lease}.
-- The lease is its load number if the caller has got it, and its holder if it is busy. The fields STORED and VALUE follow
-- if there is a living value.
local generation, condemned, token, accepts, claim = tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4], ARGV[5], ARGV[6]
local knownVersion, evictedAt, leaseMillis, keepMillis = tonumber(ARGV[7]), tonumber(ARGV[8]), ARGV[9], ARGV[10]
local now = readClock()

if head and head.generation ~= generation then
  -- The caller may be the one that missed an evictAll, and must not wipe the lease of the herd that followed it.
  if head.generation ~= condemned and head.generation > generation then return {'outdated', head.generation} end
  head = nil
end
if not head then
  if fields[1] or fields[2] or fields[3] then redis.call('DEL', key) end
  head, lease, lastStored = {epoch = now, loads = 0}, nil, 0
end

local reply = {'found', now, head.epoch, 0}
if lastStored > 0 and lastStored ~= knownVersion and #fields[3] >= 48 then
  local _, refresh, fresh, stale, fallback, stamp = struct.unpack('>dddddd', fields[3])
  local last = math.max(stale, fallback)
  if refresh >= 0 and refresh <= fresh and fresh <= math.min(stale, fallback) and last > now and last - now < 2 ^ 53 then
    local value = redis.call('HMGET', key, VALUE)[1]
    if value then
      reply[5], reply[6] = fields[3], value
      local accepted = (accepts == 'FRESH' and fresh > now) or (accepts == 'STALE' and stale > now)
      if accepted and stamp >= evictedAt then return reply end
    end
  end
end

local lapsed = false
if lease and lease.ends <= now then
  lapsed, lease = lease.holder ~= VACANT and lease.holder ~= OPEN, nil
end
local exclusive = claim == 'EXCLUSIVE' and not (lease and lease.holder == OPEN)
-- The lease is the caller's own if it has asked twice in one request.
if exclusive and lease and lease.holder ~= VACANT and lease.holder ~= token then
  -- A full Redis refuses the mark, and the waiter then polls.
  if not lease.awaited then
    redis.pcall('HSET', key, LEASE, leaseField(lease.holder, lease.ends, true, lease.failures, lease.afterLapse))
  end
  reply[1], reply[4] = lease.afterLapse and 'busy after a lapse' or 'busy', lease.holder
  return reply
end

-- Following the clock keeps a number from being given twice by a promoted replica that missed the last writes.
local load = math.max(head.loads + 1, now)
local headField = struct.pack('>ddd', generation, head.epoch, load)
if exclusive then
  local held = leaseField(token, now + leaseMillis * 1000, false, lease and lease.failures or 0, lapsed)
  redis.call('HSET', key, HEAD, headField, LEASE, held)
else
  redis.call('HSET', key, HEAD, headField)
end
keepFor(keepMillis)
reply[1], reply[4] = 'leased', load
return reply
