-- Ends a lease without a result.
local channel, token, reason = ARGV[2], ARGV[3], ARGV[4]

if not lease or lease.holder ~= token then return {0} end

-- HDEL comes first: it passes maxmemory, and takes the rest of the script with it.
redis.call('HDEL', key, LEASE)
-- Only a herd needs a handover. A failure that was inherited shows that there is one.
if lease.awaited or lease.failures > 0 then
  local now = readClock()
  local failures = lease.failures + (reason == 'FAILED' and 1 or 0)
  if failures > 1 then
    redis.call('HSET', key, LEASE, leaseField(OPEN, now + HANDOVER, false, 0))
  elseif failures > 0 then
    redis.call('HSET', key, LEASE, leaseField(VACANT, now + HANDOVER, false, failures))
  end
  -- If the lease was the only field, the expiry went with it.
  keepFor(math.floor(HANDOVER / 1000))
end
if lease.awaited then wakeWaiters(channel) end
return {1}
