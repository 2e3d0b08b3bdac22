-- Runs one script as a Redis with this Lua would. Standard input brings an EVAL command, and then the reply to each
-- command that the script writes to standard output. The last thing written is '@' and the script's own reply.
assert(_VERSION == 'Lua 5.4')

local function read()
  local kind, rest = io.read('l'):match('^(.)(.-)\r$')
  if kind == '+' then return {ok = rest} end
  if kind == '-' then return {err = rest} end
  if kind == ':' then return tonumber(rest) end
  if kind == '_' or rest == '-1' then return false end
  if kind == '$' then return io.read(rest + 2):sub(1, -3) end
  local items = {}
  for i = 1, tonumber(rest) do items[i] = read() end
  return items
end

-- Servers disagree on what becomes of a float, so none may leave a script.
local function encode(value, asText)
  assert(math.type(value) ~= 'float', 'a float leaves the script')
  if type(value) == 'table' then
    local parts = {}
    for i, item in ipairs(value) do parts[i] = encode(item, asText) end
    return '*' .. #parts .. '\r\n' .. table.concat(parts)
  end
  if not value then return '$-1\r\n' end
  if type(value) == 'number' and not asText then return ':' .. value .. '\r\n' end
  return '$' .. #tostring(value) .. '\r\n' .. value .. '\r\n'
end

-- These formats mean the same to both libraries.
struct = {pack = string.pack, unpack = string.unpack}
redis = {}

function redis.pcall(...)
  io.write(encode({...}, true)):flush()
  return read()
end

function redis.call(...)
  local reply = redis.pcall(...)
  if type(reply) == 'table' and reply.err then error(reply.err) end
  return reply
end

local command = read()
local keys = tonumber(command[3])
KEYS, ARGV = table.move(command, 4, 3 + keys, 1, {}), table.move(command, 4 + keys, #command, 1, {})
local ran, reply = pcall(function() return encode(assert(load(command[2], '=script'))()) end)
io.write('@', ran and reply or '-ERR ' .. tostring(reply):gsub('%c', ' ') .. '\r\n')
