-- Keeps the hash for a running load, and its lease too unless leaseMillis is 0.
local epoch, token, leaseMillis, keepMillis = tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4]), ARGV[5]

if not head or head.epoch ~= epoch then return {0} end

keepFor(keepMillis)
if leaseMillis > 0 and lease and lease.holder == token then
  redis.call('HSET', key, LEASE, leaseField(token, readClock() + leaseMillis * 1000, lease.awaited, lease.failures))
end
return {1}
