-- Stores a load and ends its lease. The value is absent if it cannot be published.
local channel, epoch, token, keepMillis, stored, value = ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5], ARGV[6], ARGV[8]
local isFresh = value and ARGV[7] == 'FRESH'
local load, _, fresh = struct.unpack('>ddd', stored)
local latest = load >= lastStored

-- Removes the fields of another method, variant or release if its value and its lease have both run out. Formats 2 and
-- 3 have those times in the same places.
local function removeIfExpired(format, owner)
  local itsStored, itsValue, itsLease = format .. 's' .. owner, format .. 'v' .. owner, format .. 'l' .. owner
  local found, ends = redis.call('HMGET', key, itsStored, itsLease), 0
  if found[1] and #found[1] >= 48 then
    local _, _, _, stale, fallback = struct.unpack('>ddddd', found[1])
    ends = math.max(stale, fallback)
  end
  if found[2] and #found[2] > 10 then ends = math.max(ends, (struct.unpack('>d', found[2]))) end
  return ends <= readClock() and redis.call('HDEL', key, itsStored, itsValue, itsLease) > 0
end

-- Looks at a sample of the fields, and at another while it finds expired ones, so a large hash costs no more than a
-- small one. An ACL may forbid HRANDFIELD.
local function removeExpired()
  for _ = 1, 100 do
    local sample = redis.pcall('HRANDFIELD', key, 10)
    -- Most hashes hold their head and this method's two fields, and nothing else.
    if #sample <= 3 and latest and value then return end
    local seen, removed = {[STORED] = true}, false
    for _, field in ipairs(sample) do
      local format, owner = field:match('^([23])[svl](.+)$')
      if format and not seen[format .. 's' .. owner] then
        seen[format .. 's' .. owner] = true
        removed = removeIfExpired(format, owner) or removed
      end
    end
    if not removed then return end
  end
end

if not head or head.epoch ~= epoch then return {'VOIDED'} end

-- HSET comes first: after any other write, Redis would let the script pass maxmemory.
if latest and value then
  redis.call('HSET', key, STORED, stored, VALUE, value)
elseif latest then
  redis.call('HSET', key, STORED, stored:sub(1, 8))
  if lastStored > 0 then redis.call('HDEL', key, VALUE) end
end

local mine = lease and lease.holder == token
local anothers = lease and not mine and lease.holder ~= VACANT and lease.holder ~= OPEN and lease.ends > readClock()
if latest and not anothers and not isFresh then
  -- There is nothing to take, so a queue for the lease would serve nobody.
  redis.call('HSET', key, LEASE, leaseField(OPEN, math.max(fresh, readClock() + HANDOVER), false, 0))
elseif mine or (latest and lease and not anothers) then
  redis.call('HDEL', key, LEASE)
end
keepFor(keepMillis)
-- The load that has created the hash finds nothing else in it.
if load ~= epoch then removeExpired() end
if mine and lease.awaited then wakeWaiters(channel) end
return {latest and value and 'PUBLISHED' or 'WITHHELD'}
