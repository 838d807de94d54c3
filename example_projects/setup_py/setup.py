from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension

import smfit
from smfit.torch import BuildExtension

ops = CUDAExtension("row_sums._C", ["src/module.cpp"], depends=["src/launchers.hpp"])
smfit.target(ops, name="row_sums", min="7.5", verify=True)
smfit.kernel(ops, "hopper", sources=["src/hopper.cu"], archs="9.0a")
smfit.kernel(
    ops,
    "generic",
    sources=["src/generic.cu"],
    archs="7.5+PTX",
    fallback_for="hopper",
    required=True,
)

setup(packages=["row_sums"], ext_modules=[ops], cmdclass={"build_ext": BuildExtension})
