// Another library's addon: a DLPack consumer and producer, written in C against the rules in docs/exchange.md alone.
#include <node_api.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  void* data;
  struct {
    int32_t type, id;
  } device;
  int32_t ndim;
  struct {
    uint8_t code, bits;
    uint16_t lanes;
  } dtype;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} DLTensor;

typedef struct Plain {
  DLTensor tensor;
  void* context;
  void (*deleter)(struct Plain*);
} Plain;

typedef struct Versioned {
  uint32_t major, minor;
  void* context;
  void (*deleter)(struct Versioned*);
  uint64_t flags;
  DLTensor tensor;
} Versioned;

typedef struct {
  const char* name;
  void* pointer;
} Capsule;

static const napi_type_tag TAG = {0x646c7061636b5f63, 0x617073756c655f31};

#define FUNCTION(name) static napi_value name(napi_env env, napi_callback_info info)

static napi_value argument(napi_env env, napi_callback_info info, size_t position) {
  napi_value values[8];
  size_t count = 8;
  napi_get_cb_info(env, info, &count, values, NULL, NULL);
  return values[position];
}

static int64_t integer(napi_env env, napi_callback_info info, size_t position) {
  int64_t value = 0;
  napi_get_value_int64(env, argument(env, info, position), &value);
  return value;
}

static napi_value list(napi_env env, const int64_t* values, int count) {
  napi_value result, item;
  napi_create_array(env, &result);
  for (int i = 0; i < count; i++) {
    napi_create_int64(env, values[i], &item);
    napi_set_element(env, result, i, item);
  }
  return result;
}

// The consumer holds one tensor at a time.
static Plain* plain;
static Versioned* versioned;

static DLTensor* held(void) { return plain ? &plain->tensor : &versioned->tensor; }

// Returns the address, device type and number, type code, bits, lanes, major version and flags.
FUNCTION(consume) {
  bool isCapsule = false;
  Capsule* capsule;
  napi_check_object_type_tag(env, argument(env, info, 0), &TAG, &isCapsule);
  if (!isCapsule) return napi_throw_error(env, NULL, "not a capsule"), NULL;
  napi_get_value_external(env, argument(env, info, 0), (void**)&capsule);
  plain = strcmp(capsule->name, "dltensor") ? NULL : capsule->pointer;
  versioned = strcmp(capsule->name, "dltensor_versioned") ? NULL : capsule->pointer;
  if (!plain && !versioned) return napi_throw_error(env, NULL, capsule->name), NULL;
  capsule->name = plain ? "used_dltensor" : "used_dltensor_versioned";
  const DLTensor* t = held();
  const int64_t fields[] = {(int64_t)t->data + t->byte_offset,
                            t->device.type,
                            t->device.id,
                            t->dtype.code,
                            t->dtype.bits,
                            t->dtype.lanes,
                            plain ? 0 : versioned->major,
                            plain ? 0 : versioned->flags};
  return list(env, fields, 8);
}

FUNCTION(shape) { return list(env, held()->shape, held()->ndim); }
FUNCTION(strides) { return list(env, held()->strides, held()->ndim); }

static int32_t* element(int64_t i) {
  return (int32_t*)((char*)held()->data + held()->byte_offset) + i * held()->strides[0];
}

// The elements of an int32 vector in host memory, up to 16.
FUNCTION(values) {
  int64_t items[16];
  const int count = held()->shape[0] < 16 ? held()->shape[0] : 16;
  for (int i = 0; i < count; i++) items[i] = *element(i);
  return list(env, items, count);
}

FUNCTION(store) { return *element(integer(env, info, 0)) = integer(env, info, 1), NULL; }

static void* callDeleter(void* unused) {
  if (plain) plain->deleter(plain);
  else versioned->deleter(versioned);
  return unused;
}

FUNCTION(releaseOnThread) {
  pthread_t thread;
  pthread_create(&thread, NULL, callDeleter, NULL);
  pthread_join(thread, NULL);
  return NULL;
}

// The producer makes the 2 by 3 matrix of 1 to 6, after one element that the byte offset skips.
static int64_t deletions;

typedef struct {
  Capsule capsule;
  Plain plain;
  Versioned versioned;
  int64_t shape[2];
  int32_t data[8];
  int owners;
} Product;

static void letGo(Product* product) {
  if (--product->owners == 0) free(product);
}

static void deleteProduct(Product* product) {
  deletions++;
  memset(product->data, 0xff, sizeof product->data);
  letGo(product);
}

static void deletePlain(Plain* self) { deleteProduct(self->context); }
static void deleteVersioned(Versioned* self) { deleteProduct(self->context); }

static void finalize(napi_env env, void* product, void* hint) {
  if (strncmp(((Capsule*)product)->name, "used_", 5)) deleteProduct(product);
  letGo(product);
}

// Takes the major version or 0, the flags, the device type, the type code and the byte offset.
FUNCTION(produce) {
  Product* p = malloc(sizeof *p);
  *p = (Product){.shape = {2, 3}, .data = {0, 1, 2, 3, 4, 5, 6}, .owners = 2};
  const DLTensor tensor = {p->data, {integer(env, info, 2), 0}, 2, {integer(env, info, 3), 32, 1}, p->shape,
                           NULL,    integer(env, info, 4)};
  p->plain = (Plain){tensor, p, deletePlain};
  p->versioned = (Versioned){integer(env, info, 0), 0, p, deleteVersioned, integer(env, info, 1), tensor};
  p->capsule = p->versioned.major ? (Capsule){"dltensor_versioned", &p->versioned} : (Capsule){"dltensor", &p->plain};
  napi_value capsule;
  napi_create_external(env, p, finalize, NULL, &capsule);
  napi_type_tag_object(env, capsule, &TAG);
  return capsule;
}

FUNCTION(deleted) {
  napi_value count;
  return napi_create_int64(env, deletions, &count), count;
}

#define EXPORT(name) {#name, NULL, name, NULL, NULL, NULL, napi_default, NULL}

NAPI_MODULE_INIT() {
  const napi_property_descriptor all[] = {EXPORT(consume), EXPORT(shape),           EXPORT(strides), EXPORT(values),
                                          EXPORT(store),   EXPORT(releaseOnThread), EXPORT(produce), EXPORT(deleted)};
  napi_define_properties(env, exports, sizeof all / sizeof *all, all);
  return exports;
}
