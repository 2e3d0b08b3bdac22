-- Stores a load and ends its lease. The value is absent if it cannot be published.
local epoch, token, keepMillis, stored, value = tonumber(ARGV[2]), ARGV[3], ARGV[4], ARGV[5], ARGV[7]
local isFresh = value and ARGV[6] == 'FRESH'
local load, _, fresh = struct.unpack('>ddd', stored)

if not head or head.epoch ~= epoch then return {'VOIDED'} end

local latest = load >= lastStored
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
if mine and lease.awaited then wakeWaiters() end
return {latest and value and 'PUBLISHED' or 'WITHHELD'}
