// Users' kernels on a virtual device: compiling them, and running them in a child process.
#include "cpu/runner/bindings.h"

#include "cpu/bindings.h"
#include "cpu/runner/process/child.h"

void defineRunner(Napi::Object exports) {
  using binding::define;
  using binding::toJs;
  using namespace runner;
  using Numbers = std::vector<int64_t>;

  auto* child = new Child;
  exports.Env().AddCleanupHook([child] { delete child; });

  define(exports, "buildKernel",
         [](Napi::Env env, const std::string& compiler, const std::string& native, const std::string& cache,
            const std::vector<std::string>& flags, const std::string& source, const std::string& kernel) {
           auto result = Napi::Object::New(env);
           try {
             const Image image = compile({compiler, native, cache, flags}, source, kernel);
             std::vector<Napi::Object> globals;
             for (const Global& global : image.globals) {
               Napi::Object item = globals.emplace_back(Napi::Object::New(env));
               item.Set("name", global.name);
               item.Set("offset", double(global.offset));
               item.Set("initial", Napi::Buffer<char>::Copy(env, global.initial.data(), global.initial.size()));
             }
             result.Set("path", image.path);
             result.Set("wasCached", image.wasCached);
             result.Set("globals", toJs(env, globals));
             result.Set("functions", toJs(env, image.functions));
             result.Set("staticSharedBytes", double(image.staticSharedBytes));
           } catch (const CompileError& error) {
             result.Set("log", error.what());
           }
           return result;
         });

  define(exports, "runKernel",
         [child](Napi::Env env, const std::string& program, const std::string& library,
                 const std::vector<unsigned>& sizes, unsigned threads, const std::vector<Numbers>& spans,
                 const std::vector<Numbers>& arguments, Napi::TypedArray values, size_t alignment) {
           const Geometry geometry = {
               {sizes.at(0), sizes.at(1), sizes.at(2)}, {sizes.at(3), sizes.at(4), sizes.at(5)}, sizes.at(6)};
           Job job = {library,  geometry, threads, {}, {}, {binding::dataOf<char>(values), values.ByteLength()},
                      alignment};
           for (const Numbers& span : spans) {
             job.spans.push_back(
                 {reinterpret_cast<char*>(span.at(0)), size_t(span.at(1)), span.at(2) != 0, uint64_t(span.at(3))});
           }
           for (const Numbers& argument : arguments) job.arguments.push_back({argument.at(0), argument.at(1)});
           const Outcome outcome = child->run(program, job, interruptFlag());
           auto result = Napi::Object::New(env);
           result.Set("wasStopped", outcome.wasStopped);
           result.Set("printed", outcome.printed);
           if (outcome.reply.isFault) {
             auto fault = Napi::Object::New(env);
             fault.Set("kind", double(int(outcome.reply.kind)));
             fault.Set("text", std::string(outcome.reply.text));
             fault.Set("span", double(outcome.reply.region));
             fault.Set("offset", double(outcome.reply.offset));
             result.Set("fault", fault);
           }
           return result;
         });
}
