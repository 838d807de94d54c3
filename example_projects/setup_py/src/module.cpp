// A Python function for each kernel that is built. They take addresses, so PyTorch's headers, which
// are slow to compile, are not needed.
#include <Python.h>

#include "launchers.hpp"
#include "row_sums.smfit.h"

namespace {

template <void (*launch)(Matrix, float*, cudaStream_t)>
PyObject* call(PyObject* /*module*/, PyObject* arguments) {
  unsigned long long data = 0;
  long long rows = 0;
  long long columns = 0;
  unsigned long long sums = 0;
  unsigned long long stream = 0;
  if (PyArg_ParseTuple(arguments, "KLLKK", &data, &rows, &columns, &sums, &stream) == 0) {
    return nullptr;
  }
  launch({reinterpret_cast<const __half*>(data), rows, columns}, reinterpret_cast<float*>(sums),
         reinterpret_cast<cudaStream_t>(stream));
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    PyErr_SetString(PyExc_RuntimeError, cudaGetErrorString(status));
    return nullptr;
  }
  Py_RETURN_NONE;
}

PyMethodDef functions[] = {
#if SMFIT_ROW_SUMS_HAS_HOPPER
    {"hopper", call<launch_hopper>, METH_VARARGS, nullptr},
#endif
#if SMFIT_ROW_SUMS_HAS_GENERIC
    {"generic", call<launch_generic>, METH_VARARGS, nullptr},
#endif
    {}};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C", nullptr, 0, functions};

}  // namespace

PyMODINIT_FUNC PyInit__C() { return PyModule_Create(&definition); }
