# Two processes on this machine's CPU. Give train.py the flag --cpu.
# accelerate starts MULTI_CPU only through MPI. MULTI_GPU has it use torchrun, and with --cpu the processes meet over gloo.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
main_process_port: 0 # any that is free
mixed_precision: "no"
