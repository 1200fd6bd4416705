%YAML:1.0
---
stereolive_calibration: 1
units: mm
image_width: 640
image_height: 480
camera_name1: ""
distortion_model1: pinhole
K1: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [652.0, 0.0, 323.0, 0.0, 652.0, 237.0, 0.0, 0.0, 1.0]
D1: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [-0.12, 0.03, 0.0, 0.0, 0.0]
camera_name2: ""
distortion_model2: pinhole
K2: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [660.0, 0.0, 315.0, 0.0, 660.0, 243.0, 0.0, 0.0, 1.0]
D2: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [-0.1, 0.02, 0.0, 0.0, 0.0]
R: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [0.9994366450087587, 0.029510904905881628, 0.015984339375541706, -0.0298124465684533, 0.9993755404067294, 0.018967004675506962, -0.015414624330148249, -0.019432851782319488, 0.9996923294836101]
T: !!opencv-matrix
   rows: 3
   cols: 1
   dt: d
   data: [-89.98547027283178, 1.4177269644742403, 0.7779396065957638]
