<scene version="3.0.0">
  <integrator type="direct"/>
  <sensor type="perspective">
    <float name="fov" value="40"/>
    <transform name="to_world">
      <lookat origin="1, 2, 8" target="0, 0, 0" up="0, 0, 1"/>
    </transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/>
      <integer name="height" value="32"/>
      <boolean name="sample_border" value="true"/>
      <rfilter type="box"/>
    </film>
  </sensor>
  <emitter type="envmap">
    <string name="filename" value="sky.hdr"/>
    <float name="scale" value="0.2"/>
    <transform name="to_world">
      <rotate y="1" angle="200"/>
      <rotate x="0.8" z="0.6" angle="25"/>
    </transform>
  </emitter>
  <shape type="sphere">
    <point name="center" value="0 0 0"/>
    <float name="radius" value="1.5"/>
  </shape>
</scene>
