// W1 and W2 in SimGrid, set up for speed: each VM is a host of its own with its share of the real host's watts.
// W1 has an actor for each VM and W2 one for each task. Usage: driver w1|w2 TASKS. Prints the results as JSON.
#include <simgrid/plugins/energy.h>
#include <simgrid/s4u.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace s4u = simgrid::s4u;

constexpr int vm_count = 1000, vms_per_host = 5;
constexpr double interarrival = 0.025, idle_watts = 100, peak_watts = 400;

static double mips(int vm) { return 500 + vm * 37 % 2001; }
static double flops(long task) { return 1e6 * (1000 + task * 7919 % 49001); }

static std::string wattage(int vm) {
  double capacity = 0;
  for (int i = 0; i < vms_per_host; i++)
    capacity += mips(vm - vm % vms_per_host + i);
  const double share = mips(vm) / capacity;
  char text[64];
  std::snprintf(text, sizeof text, "%.17g:%.17g", idle_watts * share, peak_watts * share);
  return text;
}

int main(int argc, char** argv) {
  s4u::Engine engine(&argc, argv);
  const bool stream = std::string(argv[1]) == "w2";
  const long tasks = std::stol(argv[2]);
  if (stream)
    sg_host_energy_plugin_init();

  auto* zone = s4u::create_empty_zone("cloud");
  std::vector<s4u::Host*> vms;
  for (int vm = 0; vm < vm_count; vm++) {
    auto* host = zone->create_host("vm" + std::to_string(vm), 1e6 * mips(vm));
    if (stream)
      host->set_property("wattage_per_state", wattage(vm));
    vms.push_back(host->seal());
  }
  zone->seal();

  double responses = 0;
  auto run = [&](long task) {
    s4u::this_actor::execute(flops(task));
    responses += s4u::Engine::get_clock() - (stream ? task * interarrival : 0);
  };
  if (stream) {
    s4u::Actor::create("arrivals", vms[0], [&] {
      for (long task = 0; task < tasks; task++) {
        s4u::this_actor::sleep_until(task * interarrival);
        s4u::Actor::create("task", vms[task % vm_count], [&run, task] { run(task); });
      }
    });
  } else {
    for (int vm = 0; vm < vm_count; vm++)
      s4u::Actor::create("queue", vms[vm], [&run, tasks, vm] {
        for (long task = vm; task < tasks; task += vm_count)
          run(task);
      });
  }
  engine.run();

  double joules = 0;
  if (stream)
    for (auto* vm : vms)
      joules += sg_host_get_consumed_energy(vm);
  std::printf("{\"makespan_s\": %.9f, \"response_mean_s\": %.9f, \"energy_kwh\": %.9f}\n", s4u::Engine::get_clock(),
              responses / tasks, joules / 3.6e6);
}
