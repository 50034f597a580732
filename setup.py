from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "dependency_explorer"
SHARED_FOLDERS = ("config", "interfaces/msg", "launch", "rviz", "urdf")

FEATURES = {
    "bags": ["rosbags"],
    "bench": ["cvxpy", "scikit-learn>=1.6"],
    "dask": ["dask[distributed]"],
    "learn": ["scikit-learn>=1.6"],
    "video": ["imageio-ffmpeg"],
}
ALL_FEATURES = sorted({package for packages in FEATURES.values() for package in packages})

manifest = ElementTree.parse("package.xml")
shared_files = [
    file
    for folder in SHARED_FOLDERS
    for file in sorted(Path(folder).rglob("*"))
    if file.is_file() and file.suffix != ".pyc"
]

setup(
    name=NAME,
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    license=manifest.findtext("license"),
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{file.parent}", [str(file)]) for file in shared_files),
    ],
    python_requires=">=3.10",
    install_requires=[
        "jinja2",
        "joblib>=1.3",
        "matplotlib>=3.6",
        "numpy>=1.26",
        "pillow",
        "pybullet",
        "pyyaml",
        "scipy>=1.11",
        "threadpoolctl",
        "tqdm",
        "transforms3d",
        "xacro",
    ],
    extras_require={
        **FEATURES,
        "test": ["hypothesis", "pytest", "pytest-timeout", *ALL_FEATURES],
        "dev": ["import-linter", "mypy", "ruff", "types-PyYAML", "types-tqdm"],
    },
    entry_points={
        "console_scripts": [
            "dependency-explorer = dependency_explorer.cli.main:main",
            "dependency-explorer-node = dependency_explorer.nodes.main:main",
        ]
    },
)
