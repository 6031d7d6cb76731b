<scene version="3.0.0">
  <integrator type="volpath"><integer name="max_depth" value="4"/></integrator>
  <medium type="homogeneous" id="fog">
    <float name="sigma_t" value="0.15"/>
    <rgb name="albedo" value="0.9 0.7 0.5"/>
  </medium>
  <sensor type="perspective">
    <float name="fov" value="40"/>
    <transform name="to_world">
      <lookat origin="0, 2, 8" target="0, 0, 0" up="0, 1, 0"/>
    </transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/>
      <integer name="height" value="32"/>
      <boolean name="sample_border" value="true"/>
      <rfilter type="box"/>
    </film>
    <ref name="medium" id="fog"/>
  </sensor>
  <shape type="sphere">
    <point name="center" value="1.5 0 -1"/>
    <float name="radius" value="1.5"/>
    <emitter type="area"><rgb name="radiance" value="2"/></emitter>
    <ref name="exterior" id="fog"/>
  </shape>
  <shape type="sphere">
    <point name="center" value="-0.5 0.5 3"/>
    <float name="radius" value="1"/>
    <bsdf type="null"/>
    <ref name="exterior" id="fog"/>
  </shape>
</scene>
