-- Makes the calls in calls.txt on the class in driver.lua. The format is in runners.py.
local driver = require("driver").new()
local names = {}
for name in io.open("names.txt"):read("*a"):gmatch("%S+") do names[#names + 1] = name end
local words = io.open("calls.txt"):read("*a"):gmatch("%S+")
local results, times = io.open("results.txt", "w"), io.open("times.txt", "w")

local function number(word)
  word = word or words()
  return ({nan = 0 / 0, inf = 1 / 0, ["-inf"] = -1 / 0})[word] or tonumber(word)
end

local function read()
  local size, values = number(), {}
  if size == -1 then return number() end
  if size == -2 then return number() ~= 0 end
  if size == -3 then
    for at = 1, number() / 2 do values[at] = {number(), number()} end
  end
  for at = 1, size do values[at] = number() end
  return values
end

for word in words do
  local name, given, found = names[number(word) + 1], {}, {}
  for at = 1, number() do given[at] = read() end
  local member, began_s = driver[name], os.clock()
  if member == nil then member = driver[name:upper()] end
  assert(member ~= nil, name)
  if type(member) == "function" then
    found = {member(driver, (table.unpack or unpack)(given))}
  elseif #given > 0 then
    driver[name] = given[1]
  elseif type(member) == "table" then
    for at = 1, member.size or #member do found[at] = member[member.size and at - 1 or at] end
  else
    found = {member}
  end
  times:write(os.clock() - began_s, "\n")
  results:write(#found, "\n")
  for _, value in ipairs(found) do
    results:write(("%.17g\n"):format(value == true and 1 or value or 0))
  end
end
results:close()
times:close()
print("THE END")
