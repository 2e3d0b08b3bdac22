-- Stores a load and ends its lease. The value is absent if it cannot be published.
local epoch, load, token, keepMillis = ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5]
local deadlinesAndOrigin, value = table.concat(ARGV, ' ', 6, 10), ARGV[11]
local fresh = tonumber(ARGV[7])

local head, lease, fields = read(STORED)
if not head or head.epoch ~= epoch then return {'VOIDED'} end

local last = stored(head, fields[3])
local latest = load >= last
-- HSET comes first: after any other write, Redis would let the script pass maxmemory.
if latest and value then
  redis.call('HSET', key, STORED, ARGV[3] .. ' ' .. deadlinesAndOrigin, VALUE, value)
elseif latest then
  redis.call('HSET', key, STORED, ARGV[3] .. ' -')
  if last > 0 then redis.call('HDEL', key, VALUE) end
end
keepFor(keepMillis)

local mine = lease and lease.holder == token
local anothers = lease and not mine and lease.ends > now and lease.holder ~= VACANT and lease.holder ~= OPEN
if latest and not anothers and (not value or fresh <= now) then
  -- There is nothing to take, so a queue for the lease would serve nobody.
  redis.call('HSET', key, LEASE, leaseField(OPEN, math.max(fresh, now + HANDOVER), false, 0))
elseif mine or (latest and lease and not anothers) then
  redis.call('HDEL', key, LEASE)
end
if mine and lease.awaited then wakeWaiters() end
return {latest and value and 'PUBLISHED' or 'WITHHELD'}
